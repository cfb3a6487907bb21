"""The zval and the counted values that it points to."""
