"""From a trained model to prediction: weights files, ONNX graphs and the torch backend."""
