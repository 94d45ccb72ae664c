title: Train, distil and package parsers
description: >-
  Every command starts from an empty folder. The treebanks are downloaded, unless the
  environment variable DEPPARSE_DATA names a folder that has them. See docs/training.md.

# Override these after the folder, as in: spacy project run train-ud . --vars.treebank fr_gsd
vars:
  treebank: cs_cltt # for the *-ud commands
  config: fast # or thesis, for train-de, train-tr and train-ud
  steps: 0 # 0 keeps the config's
  gpu: -1
  encoder: auto # a transformer's name on huggingface.co, or its folder
  frozen: "no" # "yes" trains only what stands above the transformer
  text: auto # a folder of raw text for the teacher
  words: 2750000 # how many of its words to label; 0 is all
  own: own.conllu # the sentences for finetune
  lang: de # their language
  size: small # or large: the bundled parser that finetune starts from
  sentences: 0 # how many of them to take; 0 is all
  only: all # or some experiments, separated by commas
  work: work # where everything is written

workflows:
  bundle-de: [distil-de, store-de, extend-de]
  bundle-de-large: [train-de-large, refine-de-large, store-de-large]
  bundle-tr: [distil-tr, store-tr, extend-tr]
  bundle-tr-large: [train-tr-large, refine-tr-large, store-tr-large]

commands:
  - name: train-de
    help: Train and score a parser for German on gold trees, then add PP reattachment and fields.
    script:
      - python -m spacy_depparse_plus workflow build de configs/${vars.config}.cfg ${vars.config} --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build de configs/bundled/reattacher.cfg ${vars.config}-reattacher --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --after ${vars.config} --paths.silver null --paths.associations null
      - python -m spacy_depparse_plus workflow build de configs/bundled/fields.cfg ${vars.config}-fields --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --after ${vars.config}-reattacher --paths.silver null
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/de-${vars.config}/model-best
      - ${vars.work}/training/de-${vars.config}-fields/model-best

  - name: train-de-trf
    help: Train and score a transformer pipeline for German.
    script:
      - python -m spacy_depparse_plus workflow build de configs/transformer.cfg trf --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --frozen ${vars.frozen}
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/de-trf/model-best

  - name: train-de-large
    help: Train and score adapters on a public encoder for German.
    script:
      - python -m spacy_depparse_plus workflow build de configs/large.cfg large --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --usual-steps 1750
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/de-large/model-best

  - name: refine-de-large
    help: Let what train-de-large made label raw text, and learn from that under stronger dropout.
    script:
      - python -m spacy_depparse_plus workflow teach de --teacher large --work "${vars.work}" --text "${vars.text}" --words 400000 --into self-silver --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build de configs/large.cfg large-refined --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --base large --usual-steps 1000 --paths.silver "${vars.work}/corpus/de/self-silver" --training.dropout 0.35 --training.optimizer.learn_rate 0.001
    deps:
      - ${vars.work}/training/de-large/model-best
    outputs:
      - ${vars.work}/training/de-large-refined/model-best

  - name: package-de
    help: Build a wheel of what train-de made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/de-${vars.config}" "${vars.work}/corpus/de" "${vars.work}/packages/de-${vars.config}"
    deps:
      - ${vars.work}/training/de-${vars.config}/model-best
    outputs:
      - ${vars.work}/packages/de-${vars.config}

  - name: package-de-trf
    help: Build a wheel of what train-de-trf made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/de-trf" "${vars.work}/corpus/de" "${vars.work}/packages/de-trf"
    deps:
      - ${vars.work}/training/de-trf/model-best
    outputs:
      - ${vars.work}/packages/de-trf

  - name: distil-de
    help: Label raw text with the bundled large size, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow teach de --work "${vars.work}" --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build de configs/student.cfg student --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/student.cfg
      - spacy_depparse_plus/models/de/large
    outputs:
      - ${vars.work}/training/de-student/model-best

  - name: train-tr
    help: Train and score a parser for Turkish on gold trees.
    script:
      - python -m spacy_depparse_plus workflow build tr configs/${vars.config}.cfg ${vars.config} --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/tr-${vars.config}/model-best

  - name: train-tr-trf
    help: Train and score a transformer pipeline for Turkish.
    script:
      - python -m spacy_depparse_plus workflow build tr configs/transformer.cfg trf --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --frozen ${vars.frozen}
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/tr-trf/model-best

  - name: train-tr-large
    help: Train and score adapters on a public encoder for Turkish.
    script:
      - python -m spacy_depparse_plus workflow build tr configs/large.cfg large --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}"
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/tr-large/model-best

  - name: refine-tr-large
    help: Let what train-tr-large made label raw text, and learn from that under stronger dropout.
    script:
      - python -m spacy_depparse_plus workflow teach tr --teacher large --work "${vars.work}" --text "${vars.text}" --words 220000 --into self-silver --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build tr configs/large.cfg large-refined --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --base large --usual-steps 600 --paths.silver "${vars.work}/corpus/tr/self-silver" --training.dropout 0.35 --training.optimizer.learn_rate 0.001
    deps:
      - ${vars.work}/training/tr-large/model-best
    outputs:
      - ${vars.work}/training/tr-large-refined/model-best

  - name: package-tr
    help: Build a wheel of what train-tr made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/tr-${vars.config}" "${vars.work}/corpus/tr" "${vars.work}/packages/tr-${vars.config}"
    deps:
      - ${vars.work}/training/tr-${vars.config}/model-best
    outputs:
      - ${vars.work}/packages/tr-${vars.config}

  - name: package-tr-trf
    help: Build a wheel of what train-tr-trf made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/tr-trf" "${vars.work}/corpus/tr" "${vars.work}/packages/tr-trf"
    deps:
      - ${vars.work}/training/tr-trf/model-best
    outputs:
      - ${vars.work}/packages/tr-trf

  - name: distil-tr
    help: Label raw text with the bundled large size, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow teach tr --work "${vars.work}" --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build tr configs/student.cfg student --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --usual-steps 5000
    deps:
      - configs/student.cfg
      - spacy_depparse_plus/models/tr/large
    outputs:
      - ${vars.work}/training/tr-student/model-best

  - name: train-ud
    help: Train and score a parser for the chosen treebank on gold trees.
    script:
      - python -m spacy_depparse_plus workflow build ${vars.treebank} configs/${vars.config}.cfg ${vars.config} --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-${vars.config}/model-best

  - name: train-ud-trf
    help: Train and score a transformer pipeline for the chosen treebank.
    script:
      - python -m spacy_depparse_plus workflow build ${vars.treebank} configs/transformer.cfg trf --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --frozen ${vars.frozen}
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-trf/model-best

  - name: train-ud-large
    help: Train and score adapters on a public encoder for the chosen treebank.
    script:
      - python -m spacy_depparse_plus workflow build ${vars.treebank} configs/large.cfg large --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}"
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-large/model-best

  - name: package-ud
    help: Build a wheel of what train-ud made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/${vars.treebank}-${vars.config}" "${vars.work}/corpus/${vars.treebank}" "${vars.work}/packages/${vars.treebank}-${vars.config}"
    deps:
      - ${vars.work}/training/${vars.treebank}-${vars.config}/model-best
    outputs:
      - ${vars.work}/packages/${vars.treebank}-${vars.config}

  - name: package-ud-trf
    help: Build a wheel of what train-ud-trf made.
    script:
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/${vars.treebank}-trf" "${vars.work}/corpus/${vars.treebank}" "${vars.work}/packages/${vars.treebank}-trf"
    deps:
      - ${vars.work}/training/${vars.treebank}-trf/model-best
    outputs:
      - ${vars.work}/packages/${vars.treebank}-trf

  - name: distil-ud
    help: Label raw text with what train-ud-trf made, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow teach ${vars.treebank} --teacher trf --work "${vars.work}" --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow build ${vars.treebank} configs/student.cfg student --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/student.cfg
      - ${vars.work}/training/${vars.treebank}-trf/model-best
    outputs:
      - ${vars.work}/training/${vars.treebank}-student/model-best

  - name: train-tr-stackptr
    help: Train and score a stack-pointer parser for Turkish on gold trees.
    script:
      - python -m spacy_depparse_plus workflow build tr configs/stackptr.cfg stackptr --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/stackptr.cfg
    outputs:
      - ${vars.work}/training/tr-stackptr/model-best

  - name: train-imst-trf
    help: Train and score a transformer pipeline on the non-commercial IMST benchmark.
    script:
      - python -m spacy_depparse_plus workflow build tr_imst configs/transformer.cfg trf --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --frozen ${vars.frozen} --usual-steps 1000
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/tr_imst-trf/model-best

  - name: refine-tr-trf
    help: Let what train-tr-trf made learn from the text that distil-tr has labelled.
    script:
      - python -m spacy_depparse_plus workflow build tr configs/refine.cfg refined --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --encoder "${vars.encoder}" --base trf
    deps:
      - configs/refine.cfg
      - ${vars.work}/corpus/tr/silver
    outputs:
      - ${vars.work}/training/tr-refined/model-best

  - name: package-de-full
    help: Build a wheel of all bundled German components, in their best order.
    script:
      - python -m spacy_depparse_plus workflow collect de biaffine_parser,tree_reranker,pp_reattacher,history_labeler,topo_field_tagger full --work "${vars.work}"
      - python -m spacy_depparse_plus workflow package "${vars.work}/training/de-full" "${vars.work}/corpus/de" "${vars.work}/packages/de-full"
    deps:
      - spacy_depparse_plus/models/de
    outputs:
      - ${vars.work}/packages/de-full

  - name: finetune
    help: Adapt a bundled parser to your own trees, which may have gaps and new labels.
    script:
      - python -m spacy_depparse_plus finetune "${vars.own}" --lang ${vars.lang} --size ${vars.size} --output "${vars.work}/training/own/model-best" --overwrite --sentences ${vars.sentences} --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - ${vars.own}
    outputs:
      - ${vars.work}/training/own/model-best

  - name: smoke
    help: Train and score for a few seconds on the samples in assets/, offline.
    script:
      - python -m spacy_depparse_plus workflow build de_sample configs/fast.cfg fast --work "${vars.work}" --steps 30 --data assets
    deps:
      - assets/ud/de_sample
    outputs:
      - ${vars.work}/training/de_sample-fast/model-best

  # The rest write into the package or the docs.
  - name: store-de
    help: Make what distil-de made the bundled parser.
    script:
      - python -m scripts bundle de student --command bundle-de --work "${vars.work}"
    deps:
      - ${vars.work}/training/de-student/model-best
    outputs:
      - spacy_depparse_plus/models/de/biaffine_parser

  - name: store-de-large
    help: Make what refine-de-large made the bundled large size.
    script:
      - python -m scripts bundle de large-refined --command bundle-de-large --work "${vars.work}"
    deps:
      - ${vars.work}/training/de-large-refined/model-best
    outputs:
      - spacy_depparse_plus/models/de/large

  - name: extend-de
    help: Train the other bundled German components, from the bundled parser and silver trees.
    script:
      - python -m scripts extend de --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --text "${vars.text}" --words ${vars.words}
    deps:
      - ${vars.work}/corpus/de/silver
      - spacy_depparse_plus/models/de/biaffine_parser
    outputs:
      - spacy_depparse_plus/models/de

  - name: segment-de
    help: Train the German segmenter on laid-out raw text, and bundle it with the small components.
    script:
      - python -m scripts segment de --work "${vars.work}" --text "${vars.text}" --steps ${vars.steps}
    outputs:
      - spacy_depparse_plus/models/de
    no_skip: true

  - name: store-tr
    help: Make what distil-tr made the bundled parser.
    script:
      - python -m scripts bundle tr student --command bundle-tr --work "${vars.work}"
    deps:
      - ${vars.work}/training/tr-student/model-best
    outputs:
      - spacy_depparse_plus/models/tr/biaffine_parser

  - name: store-tr-large
    help: Make what refine-tr-large made the bundled large size.
    script:
      - python -m scripts bundle tr large-refined --command bundle-tr-large --work "${vars.work}"
    deps:
      - ${vars.work}/training/tr-large-refined/model-best
    outputs:
      - spacy_depparse_plus/models/tr/large

  - name: extend-tr
    help: Train the other bundled Turkish components, from the bundled parser and silver trees.
    script:
      - python -m scripts extend tr --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --text "${vars.text}" --words ${vars.words}
    deps:
      - ${vars.work}/corpus/tr/silver
      - spacy_depparse_plus/models/tr/biaffine_parser
    outputs:
      - spacy_depparse_plus/models/tr

  - name: segment-tr
    help: Train the Turkish segmenter on laid-out raw text, and bundle it with the small components.
    script:
      - python -m scripts segment tr --work "${vars.work}" --text "${vars.text}" --steps ${vars.steps}
    outputs:
      - spacy_depparse_plus/models/tr
    no_skip: true

  - name: experiments
    help: Rerun the theses' comparisons, and write their tables into docs/.
    script:
      - python -m scripts experiments --work "${vars.work}" --steps ${vars.steps} --gpu ${vars.gpu} --only ${vars.only}
    deps:
      - configs/experiments
    outputs:
      - docs
    no_skip: true

  - name: compare
    help: Score and time the pipelines trained so far against spaCy and UDPipe 1, and plot them.
    script:
      - python -m scripts compare --work "${vars.work}"
    outputs:
      - docs/accuracy-speed.png
    no_skip: true
