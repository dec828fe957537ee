-- COPY does not write Avro, so this spells out a file: the header, and one block with (41, 'ping') and (42, 'pong').
SET weft.dialect = 'duckdb';
COPY (SELECT ('Obj\x01\x02\x16avro.schema\xCC\x01'
  || '{"type":"record","name":"m","fields":[{"name":"id","type":"long"},{"name":"payload","type":"string"}]}'
  || '\x00sixteen-byte-end\x04\x18\x52\x08ping\x54\x08pongsixteen-byte-end')::BLOB)
TO 's3://lake/messages/1.avro' (FORMAT blob);
RESET weft.dialect;
