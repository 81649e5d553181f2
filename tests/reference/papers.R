# Simulates papers.tsv and papers.gmt, and writes what the published R packages make of them to papers.json.
# Run in this folder: Rscript papers.R
# Made with OGSA 1.21.0 (whose set test is limma 3.54's wilcoxGST), switchBox 1.43.0 and ktspair 1.0.
library(OGSA)
library(switchBox)
library(ktspair)
library(jsonlite)
set.seed(1)
genes <- sprintf("G%02d", 1:60)
# With 22 controls no p is exactly 0.05, where OGSA's p < alpha departs from the paper's p <= alpha.
case <- setNames(rep(1:0, c(18, 22)), sprintf("s%02d", 1:40))
noise <- function() matrix(rt(60 * 40, 3), 60, dimnames = list(genes, names(case)))
hits <- function() outer(rep(c(1, 0, -1, 0), c(8, 12, 8, 32)), case) * rbinom(60 * 40, 1, 0.3)
layers <- list(
  expression = 8 + rnorm(60, 0, 0.5) + 0.6 * noise() + 3 * hits(),
  methylation = plogis(rnorm(60, 0, 0.5) + 0.3 * noise() - 2 * hits()),
  copy_number = 0.2 * noise() + hits()
)
layers <- lapply(layers, round, 6)  # enough digits for no case to tie with a control
sets <- c(list(UP = genes[1:10], DOWN = genes[19:30], SMALL = genes[1:4]),
          setNames(lapply(c(5, 9, 14, 25), sample, x = genes), paste0("RANDOM", 1:4)))
rows <- lapply(names(layers), function(name) data.frame(layer = name, gene = genes, layers[[name]]))
write.table(do.call(rbind, rows), "papers.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
writeLines(paste(names(sets), "simulated", sapply(sets, paste, collapse = "\t"), sep = "\t"), "papers.gmt")

offsets <- c(1, 0.1, 0.5)
tails <- list(activation = c("right", "left", "right"), silencing = c("left", "right", "left"))
outliers <- function(caller, direction) {
  tail <- tails[[direction]]
  calls <- lapply(1:3, function(i) switch(caller,
    fence = outCallTib(layers[i], case, tail[i]),
    rank_no_offset = outCallRank(layers[i], case, 0.05, tail[i]),
    rank = outCallRank(layers[i], case, 0.05, tail[i], TRUE, offsets[i])
  )[[1]])
  method <- if (caller == "fence") "Tibshirani" else "Rank"
  counts <- copaInt(layers, case, tail, 0.05, method, caller == "rank", offsets)
  codes <- calls[[1]] + 2 * calls[[2]] + 4 * calls[[3]]
  list(counts = counts, p = testGScogps(counts, sets), codes = apply(codes, 1, paste, collapse = ""))
}
runs <- expand.grid(caller = c("fence", "rank_no_offset", "rank"), direction = names(tails),
                    stringsAsFactors = FALSE)

pairs <- function(values) {
  theirs <- ktspcalc(Biobase::ExpressionSet(values), case, 5, length = 500)
  box <- SWAP.Train.KTSP(values, factor(case), krange = 5, FilterFunc = NULL, handleTies = TRUE)
  list(pairs = matrix(genes[theirs$index], ncol = 2), ktspair = theirs$ktspscore, switchBox = box$score)
}

cells <- list(c(80, 6, 16, 90), c(82, 13, 14, 83), c(38, 6, 8, 40), c(7, 2, 3, 9), c(3, 5, 6, 4))
fisher <- function(counts) {
  test <- fisher.test(matrix(counts, 2))
  list(cells = counts, p = test$p.value, odds_ratio = c(test$estimate, test$conf.int))
}

figures <- list(
  case = case,
  outliers = setNames(Map(outliers, runs$caller, runs$direction), paste(runs$caller, runs$direction)),
  pairs = lapply(list(expression = layers$expression, methylation = layers$methylation,
                      tied = floor(layers$expression)), pairs),
  fisher = lapply(cells, fisher)
)
write_json(figures, "papers.json", digits = I(12), pretty = TRUE, auto_unbox = TRUE)
