"""The ways to run a PyTorch network quickly: ONNX Runtime, int8 and GPUs."""
