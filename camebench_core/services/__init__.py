"""What a page or a command does with the workspace: upload, evaluate and run jobs."""
