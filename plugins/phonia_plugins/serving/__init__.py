"""`phonia serve`: one model behind an HTTP endpoint and a page."""
