"""What is not prose in pages, mail, subtitles and PDF text. Each format gives edits to a view."""
