-- The share of the ballot's last ten turns, or of as many as it has, that went to other values.
create or replace temp macro recent_misses(recent_votes, total_count) as
1 - bit_count(recent_votes & ((1 << least(total_count, 10)) - 1)) / least(total_count, 10);

-- What `factfold tune` fits a coefficient to. Configurations hold these names, so a meaning must never change.
create or replace temp macro calibration_features(evidence_count, total_count, days, recent_votes) as
map(
    [
        'intercept', 'support', 'log_for', 'log_against', 'unanimous',
        'last_vote', 'second_last_vote', 'third_last_vote', 'misses', 'no_misses',
        'age', 'age_squared', 'age_last_vote', 'age_misses'
    ],
    [
        1,
        evidence_count / total_count,
        ln(1 + evidence_count),
        ln(1 + total_count - evidence_count),
        (evidence_count = total_count)::integer,
        recent_votes & 1,
        (recent_votes >> 1) & 1,
        (recent_votes >> 2) & 1,
        recent_misses(recent_votes, total_count),
        (recent_misses(recent_votes, total_count) = 0)::integer,
        ln(1 + days),
        ln(1 + days) ** 2,
        ln(1 + days) * (recent_votes & 1),
        ln(1 + days) * recent_misses(recent_votes, total_count)
    ]
);

-- The chance that the next episode agrees, from a predicate's coefficients.
create or replace temp macro calibrated(calibration, evidence_count, total_count, days, recent_votes) as
case
    when calibration is not null then 1 / (1 + exp(-list_sum(list_transform(
        map_entries(calibration_features(evidence_count, total_count, days, recent_votes)),
        lambda feature: feature['value'] * calibration[feature['key']]
    ))))
end;
