"""Who may reach the server: the site a request comes from, the password, and signing in."""
