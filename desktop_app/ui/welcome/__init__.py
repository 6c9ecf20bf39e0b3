"""The Welcome page, shown while the library has no folders."""
