-- The chance that the next episode agrees, from a predicate's `calibration` coefficients.
create or replace temp macro calibrated(calibration, evidence_count, total_count, days, recent_votes) as
1 / (1 + exp(-calibration['intercept']));
