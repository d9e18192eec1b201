import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: View) -> View:
    """By route, such as `join/<token>/`, since a path may hold a token."""

    def logged(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        if (match := request.resolver_match) and match.url_name != "health":
            facts = {
                "method": request.method,
                "route": f"/{match.route}",
                "status": response.status_code,
                "ms": round(1000 * (time.perf_counter() - started)),
            }
            logger.info("Request", extra={"facts": facts})
        return response

    return logged
