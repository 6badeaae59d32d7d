"""The power of a word-rating study to find each of its readers' biases."""
