"""What is to be explained. Each kind is one module, with an `Outcome` and its `Response`."""
