FROM python:3.14-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
WORKDIR /app

# PyPI's torch for Linux brings several GB of CUDA, so the CPU build goes in first.
COPY requirements.txt ./
RUN pip install --no-deps --constraint requirements.txt \
        --index-url https://download.pytorch.org/whl/cpu torch \
    && pip install --requirement requirements.txt

COPY pyproject.toml README.md manage.py ./
COPY analytics analytics
COPY portal portal
RUN pip install --no-deps .

# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home cutterhead \
    && install --directory --owner cutterhead /data /secrets /backups
USER 10001
ENV CUTTERHEAD_DATA_DIR=/data

EXPOSE 8000
CMD ["cutterhead", "serve", "--host", "0.0.0.0", "--no-browser"]
