"""The Whoosh keyword index: its segment format, reader and writer."""
