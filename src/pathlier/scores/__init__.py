"""A reference fitted once, then applied to any sample on its own: z-scores, calls, shift and burden."""
