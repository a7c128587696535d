"""A proxy that lets Elasticsearch's own client talk to OpenSearch."""

import urllib.error
import urllib.request

from ..harness import StandIn


def as_elasticsearch(url, before=lambda request: None, tls=None):
    """`before` may answer a request in the server's place."""

    def forward(request):
        kind = "x-ndjson" if "ndjson" in request.headers.get("Content-Type", "") else "json"
        headers = {"Content-Type": f"application/{kind}"}
        if not (answer := before(request)):
            onward = urllib.request.Request(
                url + request.target, request.body or None, headers, method=request.method
            )
            try:
                with urllib.request.urlopen(onward) as response:
                    answer = response.status, response.read()
            except urllib.error.HTTPError as error:
                answer = error.code, error.read()
        return *answer, {"X-Elastic-Product": "Elasticsearch", "Content-Type": "application/json"}

    return StandIn(forward, tls)
