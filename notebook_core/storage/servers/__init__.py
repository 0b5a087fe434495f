"""The stores on database servers. All modules but `address` import a driver, which comes with an extra."""
