# Simulates effects in four cohorts, and writes them with metafor's random-effects fit to pooling.tsv.
# Run in this folder: Rscript pooling.R
library(metafor)
set.seed(2)
rows <- lapply(1:24, function(row) {
  error <- round(runif(4, 0.05, 0.4), 3)
  effect <- round(rnorm(4, 0.3, sqrt(error^2 + c(0, 0.05, 0.5)[row %% 3 + 1])), 3)
  effect[seq_len(row %/% 10)] <- NA
  fit <- suppressWarnings(rma(effect, sei = error, control = list(threshold = 1e-10, maxiter = 1000)))
  c(effect = effect, error = error, pooled = fit$b[1], se = fit$se, i2 = fit$I2 / 100)
})
write.table(signif(do.call(rbind, rows), 8), "pooling.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
