class InputError(ValueError):
    """A file, folder or setting that the user has to mend. The message names it and says how."""
