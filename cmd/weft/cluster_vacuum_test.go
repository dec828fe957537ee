package main

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestClusterJobsOutlastAVacuumFromAnywhere(t *testing.T) {
	t.Parallel()
	c := newCluster(t, testenv.Temporal(t))
	s, conn := c.serve("data")
	_, other := c.serve("other")
	c.addExecutor()
	p := c.trapGather()
	_, result := c.inBackground(s, waiting)
	c.victimOf(p)
	running := c.keysBelow("data")
	execute(t, conn, "VACUUM DATASET RETAIN '0'")
	execute(t, other, "VACUUM DATASET readings RETAIN '0'")
	equal(t, len(running) > 0 && len(c.keysBelow("data")) >= len(running), true)
	p.release()
	_, err := result()
	must.Check(t, err)

	// An attempt that outlived the job has begun an upload.
	key := strings.TrimPrefix(c.openStore().Locate(running[0]), "s3://"+c.bucket.Name+"/")
	_, err = c.bucket.Seaweed.Client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: &c.bucket.Name, Key: &key})
	must.Check(t, err)
	execute(t, other, "VACUUM DATASET readings RETAIN '0'")
	equal(t, c.bucket.Unfinished(), 0)
	c.wantWhole(conn, 2, 2)
}
