// usage: etcd_load URL SECONDS
//
// 32 clients read and write 1,000 keys through etcd's HTTP gateway, with one write in four.
package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const clients = 32

func main() {
	length, err := time.ParseDuration(os.Args[2] + "s")
	if err != nil {
		log.Fatal(err)
	}
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}, Timeout: 10 * time.Second}
	var requests int64
	var done sync.WaitGroup
	began := time.Now()
	for c := 0; c < clients; c++ {
		done.Add(1)
		go func() {
			defer done.Done()
			for time.Since(began) < length {
				n := atomic.AddInt64(&requests, 1)
				key := base64.StdEncoding.EncodeToString([]byte(fmt.Sprint("key", n/4%1000)))
				method, body := "range", fmt.Sprintf(`{"key":%q}`, key)
				if n%4 == 0 {
					method, body = "put", fmt.Sprintf(`{"key":%q,"value":%[1]q}`, key)
				}
				reply, err := client.Post(os.Args[1]+"/v3/kv/"+method, "application/json", strings.NewReader(body))
				if err != nil || reply.StatusCode != http.StatusOK {
					log.Fatal(method, " failed: ", err, reply)
				}
				io.Copy(io.Discard, reply.Body)
				reply.Body.Close()
			}
		}()
	}
	done.Wait()
	fmt.Printf("%.0f requests a second\n", float64(requests)/time.Since(began).Seconds())
}
