"""Library services that span the layers below: folders, models, conversations and diagnostics."""
