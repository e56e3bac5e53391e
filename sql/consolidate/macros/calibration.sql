-- The share of the ballot's last ten turns, or of as many as it has, that went to other values.
create or replace temp macro recent_misses(recent_votes, total_count) as
1 - bit_count(recent_votes & ((1 << least(total_count, 10)) - 1)) / least(total_count, 10);

-- What `factfold tune` fits coefficients to, in the order of their names. Configurations hold these names, so
-- a meaning must never change.
create or replace temp macro calibration_features(evidence_count, total_count, days, recent_votes) as
[
    ln(1 + days), -- age
    ln(1 + days) * (recent_votes & 1), -- age_last_vote
    ln(1 + days) * recent_misses(recent_votes, total_count), -- age_misses
    ln(1 + days) ** 2, -- age_squared
    1, -- intercept
    recent_votes & 1, -- last_vote
    ln(1 + total_count - evidence_count), -- log_against
    ln(1 + evidence_count), -- log_for
    recent_misses(recent_votes, total_count), -- misses
    (recent_misses(recent_votes, total_count) = 0)::integer, -- no_misses
    (recent_votes >> 1) & 1, -- second_last_vote
    evidence_count / total_count, -- support
    (recent_votes >> 2) & 1, -- third_last_vote
    (evidence_count = total_count)::integer -- unanimous
];

-- The chance that the next episode agrees. `calibration` is sorted by name, which spares a look-up a feature.
create or replace temp macro calibrated(calibration, evidence_count, total_count, days, recent_votes) as
case
    when calibration is not null then 1 / (1 + exp(-list_dot_product(
        map_values(calibration), calibration_features(evidence_count, total_count, days, recent_votes)
    )))
end;
