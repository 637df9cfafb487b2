"""Residual networks: convolutions on a grid, message passing on a graph, or dense layers."""
