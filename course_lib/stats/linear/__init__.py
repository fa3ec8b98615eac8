"""Comparison and inference for least-squares fits."""
