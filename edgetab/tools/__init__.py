"""For measuring and converting models: labelled data, metrics, calibration and the INT8 gate."""
