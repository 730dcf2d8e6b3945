"""Agreement, differences, corpus measures and reduction. Pure functions of annotations."""
