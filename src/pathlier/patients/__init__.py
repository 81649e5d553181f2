"""What is hit in one patient, of the cohort or new."""
