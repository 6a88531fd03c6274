# An earlier job leaves the packages in debs/ as artifacts.
rdmacheck:
  stage: test
  image: $RDMACHECK_IMAGE
  services:
    - docker:dind
  variables:
    DOCKER_HOST: tcp://docker:2376
    DOCKER_TLS_CERTDIR: /certs
    DOCKER_CERT_PATH: /certs/client
    DOCKER_TLS_VERIFY: "1"
  script:
    - ci/gate.sh bookworm debs
  artifacts:
    when: always
    paths:
      - reports
    reports:
      junit: reports/new/junit.xml
