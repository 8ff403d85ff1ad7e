"""From files on disk to labelled packets."""
