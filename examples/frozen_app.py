"""The smallest app worth freezing: frozen_app.py PICTURE_OR_PDF OUT.csv [BACKEND]"""

import sys

import edgetab

if __name__ == "__main__":
    source, out, *backend = sys.argv[1:]
    edgetab.save(edgetab.Recognizer(backend=next(iter(backend), None)).extract(source), out)
