"""Dialogs for saving, earlier versions, import and export. Each is imported when it is first wanted."""
