CREATE DATASET old_trips FROM '/data/trips/';
