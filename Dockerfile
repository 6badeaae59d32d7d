# The HTTPS proxy.
FROM caddy:2 AS proxy
# Readable by the user below, whatever the clone's umask.
COPY --chmod=644 deploy/Caddyfile /etc/caddy/Caddyfile
RUN chown -R nobody /data /config
USER nobody

# The web server, the workers and the scheduler: the environment that ./run builds, R included.
FROM mambaorg/micromamba:2 AS explainee
# For Chinese stimuli in a paper's figure.
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends fontconfig fonts-noto-cjk && rm -r /var/lib/apt/lists
USER mambauser
COPY --chown=mambauser environment.yml /tmp/environment.yml
RUN micromamba install --yes --name base --file /tmp/environment.yml && micromamba clean --all --yes
ENV PATH=/opt/conda/bin:$PATH R_HOME=/opt/conda/lib/R PYTHONUNBUFFERED=1
COPY --chown=mambauser . /tmp/source
RUN pip install --no-cache-dir "/tmp/source[mgcv,mturk,parse,postgres,saliency]" && rm -r /tmp/source
USER mambauser
WORKDIR /home/mambauser
# A volume takes its owner from this folder.
RUN mkdir -p .cache
ENTRYPOINT ["explainee"]
CMD ["--help"]
