"""The control socket, through which commands such as `zeitnot status` reach the daemon."""
