"""GitLab CI, as a front end of the pipeline."""
