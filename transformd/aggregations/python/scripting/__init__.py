"""Running the Python functions of a `scripted_metric`, in a child process."""
