# Simulates survival.tsv, and writes what R's survival package makes of it to survival.json.
# Run in this folder: Rscript survival.R
library(survival)
set.seed(1)
n <- 120
d <- data.frame(sample = sprintf("s%03d", 1:n), age = round(rnorm(n, 60, 10), 1),
                grade = sample(c("low", "mid", "high"), n, TRUE), site = sample(c("a", "b", "c"), n, TRUE),
                score = round(rnorm(n), 1), patient = c(1:100, 1:20))
death <- rexp(n, 0.1 * exp(0.6 * d$score + 0.03 * (d$age - 60)))
end <- runif(n, 0, 25)
d$time <- floor(pmin(death, end))  # many ties, and times of 0
d$event <- as.integer(death <= end)
d$dose <- round(d$score + rnorm(n), 1)
write.table(d, "survival.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

d$z <- d$score / sd(d$score)
hazard <- function(formula) {
  fit <- coxph(formula, d)
  exp(c(coef(fit)["z"], confint(fit)["z", ]))
}
agreement <- function(formula, ...) {
  fit <- concordance(formula, d, ...)
  c(fit$concordance, sqrt(fit$var))
}
figures <- list(
  hazard_plain = hazard(Surv(time, event) ~ z),
  hazard_adjusted = hazard(Surv(time, event) ~ z + age + grade + strata(site)),
  martingale_plain = residuals(coxph(Surv(time, event) ~ 1, d)),
  martingale_adjusted = residuals(coxph(Surv(time, event) ~ age + grade + strata(site), d)),
  logistic_residuals = residuals(glm(event ~ age + grade + site, binomial, d), "response"),
  linear_residuals = residuals(lm((rank(dose) - 0.5) / n ~ age + grade + site, d)),
  concordance_plain = agreement(Surv(time, event) ~ score, reverse = TRUE),
  concordance_strata = agreement(Surv(time, event) ~ score + strata(site), reverse = TRUE),
  concordance_dose = agreement(dose ~ score),
  concordance_event = agreement(event ~ score)
)
lines <- sprintf(' "%s": [%s]', names(figures), sapply(figures, function(x) toString(signif(x, 10))))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "survival.json")
