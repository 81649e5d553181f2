# Writes the curves of survival.tsv, by grade, to kaplan_meier.tsv.
# Run in this folder: Rscript kaplan_meier.R
library(survival)
fit <- survfit(Surv(time, event) ~ grade, read.delim("survival.tsv"))
curves <- with(fit, data.frame(grade = sub("grade=", "", rep(names(strata), strata)), time, at_risk = n.risk,
                               share = surv, low = lower, high = upper))
write.table(format(curves, digits = 10, trim = TRUE), "kaplan_meier.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
