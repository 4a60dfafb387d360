"""Setting surefind up in agent hosts, checking it there, and reading their hooks' events."""
