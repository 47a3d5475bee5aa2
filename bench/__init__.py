"""Speed, memory and accuracy, beside peers. Run it with `python -m bench`."""
