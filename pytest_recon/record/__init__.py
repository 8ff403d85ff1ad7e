"""From grades to the one run record that every report is drawn from."""
