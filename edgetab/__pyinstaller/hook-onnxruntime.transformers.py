"""ONNX Runtime's debugging report imports these if they are installed, which would add a gigabyte to an app."""

excludedimports = ["torch", "tensorflow"]
