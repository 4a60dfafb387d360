"""What counts as a definition in each grammar's trees. A module is imported on first use."""
