"""Tables, charts, figures and pages: what the commands print and the window exports."""
