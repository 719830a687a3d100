"""`zeitnot play`: a person in the browser plays the real daemon, through the sandbox."""
