"""A saved model as one ONNX file."""
