-- What every client finds, beside the structured dataset "readings".
CREATE TABLE kinds (
    id integer PRIMARY KEY, flag boolean, small smallint, big bigint, ratio real, wide double precision,
    price numeric(12, 2) CHECK (price > 0), exact numeric, name varchar(20) NOT NULL DEFAULT 'none', note text, raw bytea,
    day date, clock time, stamp timestamp, instant timestamptz, span interval,
    token uuid, doc json, tree jsonb, numbers integer[], words text[]
);
INSERT INTO kinds VALUES (
    1, true, -32768, 9007199254740993, 0.5, 1e-300,
    1234.50, 123456789012345678901234567890.0123456789012, 'naïve', E'it''s\t"so"\n\\', '\x00ff',
    '2024-02-29', '01:02:03.5', '1969-12-31 23:59:59.25', '2025-01-01 02:00+02', '2 days 03:00:00',
    '01000000-0000-0000-0000-0000000000ff', '{"a": [1, null]}', '{"b":2,"a":"x"}', '{1,NULL,3}', '{"a,b","\""}'
);
INSERT INTO kinds (id) VALUES (2);
COMMENT ON TABLE kinds IS 'The usual types';
COMMENT ON COLUMN readings.level IS 'In metres';

CREATE TABLE remarks (id serial PRIMARY KEY, kind_id integer REFERENCES kinds, body text UNIQUE);
CREATE INDEX remarks_by_kind ON remarks (kind_id);

CREATE VIEW totals AS SELECT sensor, count(*) AS readings, sum(level) AS level FROM readings GROUP BY sensor;

-- Clients make their own tables here, so that they can run side by side.
CREATE SCHEMA scratch;
