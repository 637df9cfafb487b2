# Tables on a grid, and a residual network anywhere else.
family: auto
