# Times a loop over nnet for network.py, which passes the folder of inputs and the widths.
# Prints a line for each width: seconds, CPU seconds, median training SSE, median validation SSE.
arguments <- commandArgs(trailingOnly = TRUE)
points <- read.csv(file.path(arguments[1], "points.csv"))
resamples <- as.matrix(read.table(file.path(arguments[1], "resamples.txt"))) + 1
x <- as.matrix(points$x)
y <- points$y
library(nnet)
set.seed(0)

errors_of <- function(drawn, width) {
  network <- nnet(x[drawn, , drop = FALSE], y[drawn], size = width, linout = TRUE, trace = FALSE)
  squared <- (y - predict(network, x))^2
  c(sum(squared[drawn]), sum(squared[-drawn]))
}

for (width in as.integer(arguments[-1])) {
  spent <- system.time(errors <- apply(resamples, 1, errors_of, width = width))
  cat(spent[["elapsed"]], spent[["user.self"]] + spent[["sys.self"]], apply(errors, 1, median), "\n")
}
