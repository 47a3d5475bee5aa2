"""OpenVINO's converters import each framework that is installed. An app that uses one imports it itself."""

excludedimports = ["torch", "tensorflow", "jax", "paddle", "transformers", "onnx"]
