#!/usr/bin/env bash
# Starts SeaweedFS, Temporal, two executors and a server on loopback, structures a dataset on S3, and stops them all.
# With --stay it waits for Enter before it stops them, so that you can connect, kill an executor and read the logs.
# It needs weft, weed, temporal and psql on PATH, and twelve free ports from FIRST_PORT on.
set -euo pipefail
[[ $* == "" || $* == --stay ]] || { echo "usage: $0 [--stay]" >&2; exit 1; }

port=${FIRST_PORT:-18400}
here=$(cd "$(dirname "$0")" && pwd)
for program in weft weed temporal psql; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH" >&2; exit 1; }
done

work=$(mktemp -d)
pids=()
stop() {
  trap '' INT TERM
  # All their data is about to go, so there is nothing to wind down.
  if ((${#pids[@]})); then
    { kill -KILL "${pids[@]}"; wait; } 2>/dev/null || true
  fi
  rm -rf "$work"
}
trap stop EXIT
trap 'exit 1' INT TERM

# start NAME TEXT COMMAND... runs a command in the background, and waits until its log has the text.
start() {
  local name=$1 text=$2 log=$work/$1.log
  shift 2
  : >"$log"
  (cd "$work" && exec "$@") >>"$log" 2>&1 &
  pids+=($!)
  local deadline=$((SECONDS + 120))
  until grep -q "$text" "$log"; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > deadline)); then
      echo "$name did not start:" >&2
      tail -n 20 "$log" >&2
      exit 1
    fi
    sleep 0.2
  done
  echo "started $name as process $!"
}

# None of your own settings for AWS, Weft or PostgreSQL apply.
unset "${!AWS_@}" "${!WEFT_@}" "${!PG@}"
secret=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
cat >"$work/s3.json" <<JSON
{"identities": [{"name": "weft", "credentials": [{"accessKey": "weft", "secretKey": "$secret"}], "actions": ["Admin", "Read", "List", "Write"]}]}
JSON

start seaweedfs "Start Seaweed S3 API Server" weed server -dir="$work" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
  -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 -volume.max=100 -volume.minFreeSpace=100MiB \
  -s3 -s3.config="$work/s3.json" -s3.port.iceberg=0 -s3.localSocket="$work/s3.sock" -filer.localSocket="$work/filer.sock" \
  -s3.port=$((port + 0)) -s3.port.grpc=$((port + 1)) -master.port=$((port + 2)) -master.port.grpc=$((port + 3)) \
  -volume.port=$((port + 4)) -volume.port.grpc=$((port + 5)) -filer.port=$((port + 6)) -filer.port.grpc=$((port + 7))
echo "s3.bucket.create -name lake" |
  HOME=$work weed shell -master="127.0.0.1:$((port + 2)).$((port + 3))" -filer="127.0.0.1:$((port + 6)).$((port + 7))" >"$work/bucket.log" 2>&1

start temporal "Server:" env TEMPORAL_VERSION_CHECK_DISABLED=1 temporal server start-dev --headless --ip 127.0.0.1 \
  --port $((port + 8)) --metrics-port $((port + 9))

export AWS_ENDPOINT_URL=http://127.0.0.1:$port AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=weft AWS_SECRET_ACCESS_KEY=$secret
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true
cluster=(--temporal "127.0.0.1:$((port + 8))" --store s3://lake/weft)

# So little memory makes even this small dataset a job of several tasks.
for executor in executor-1 executor-2; do
  start $executor "taking tasks" weft executor "${cluster[@]}" --threads 1 --memory-limit 64MB
done
start server "msg=listening" weft serve "${cluster[@]}" --allow s3://lake/rides --listen "127.0.0.1:$((port + 10))" --http "127.0.0.1:$((port + 11))"

psql -X -v ON_ERROR_STOP=1 -h 127.0.0.1 -p $((port + 10)) -U weft weft -f "$here/rides.sql"
for executor in executor-1 executor-2; do
  echo "$executor ran $(grep -c "task done" "$work/$executor.log") tasks"
done

if [[ $* == --stay ]]; then
  cat <<TEXT

Connect:        psql -h 127.0.0.1 -p $((port + 10)) -U weft weft
Start a job:    STRUCTURE DATASET rides PARTITION BY minutes, station, started_at WITH (wait = false);
Kill executor:  kill -KILL ${pids[2]}
Read the logs:  tail -f $work/{server,executor-1,executor-2}.log
See metrics:    curl http://127.0.0.1:$((port + 11))/metrics
Press Enter to stop the cluster.
TEXT
  read -r || true
fi
