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
  sentences: 0 # how many of them to take; 0 is all
  only: all # or some experiments, separated by commas
  work: work # where everything is written

env:
  data: DEPPARSE_DATA

workflows:
  bundle-de: [distil-de, store-de, extend-de]
  bundle-de-large: [train-de-large, store-de-large]
  bundle-tr: [distil-tr, store-tr, extend-tr]
  bundle-tr-large: [train-tr-large, store-tr-large]

commands:
  - name: train-de
    help: Train and score a parser for German on gold trees, then add PP reattachment and fields.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/${vars.config}.cfg ${vars.work}/corpus/de ${vars.work}/training/de-${vars.config} --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de-${vars.config}/model-best ${vars.work}/corpus/de/test.conllu --output ${vars.work}/training/de-${vars.config}/scores.json
      - python -m spacy_depparse_plus workflow train configs/bundled/reattacher.cfg ${vars.work}/corpus/de ${vars.work}/training/de-${vars.config}-reattacher --steps ${vars.steps} --gpu ${vars.gpu} --after ${vars.work}/training/de-${vars.config}/model-best --paths.silver null --paths.associations null
      - python -m spacy_depparse_plus workflow calibrate ${vars.work}/training/de-${vars.config}-reattacher/model-best ${vars.work}/corpus/de/dev.conllu
      - python -m spacy_depparse_plus workflow train configs/bundled/fields.cfg ${vars.work}/corpus/de ${vars.work}/training/de-${vars.config}-fields --steps ${vars.steps} --gpu ${vars.gpu} --after ${vars.work}/training/de-${vars.config}-reattacher/model-best --paths.silver null
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/de-${vars.config}/model-best
      - ${vars.work}/training/de-${vars.config}/scores.json
      - ${vars.work}/training/de-${vars.config}-fields/model-best

  - name: package-de
    help: Build a wheel of what train-de made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/de-${vars.config} ${vars.work}/corpus/de ${vars.work}/packages/de-${vars.config}
    deps:
      - ${vars.work}/training/de-${vars.config}/model-best
      - ${vars.work}/training/de-${vars.config}/scores.json
    outputs:
      - ${vars.work}/packages/de-${vars.config}

  - name: train-de-trf
    help: Train and score a transformer pipeline for German.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/transformer.cfg ${vars.work}/corpus/de ${vars.work}/training/de-trf --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder} --frozen ${vars.frozen}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de-trf/model-best ${vars.work}/corpus/de/test.conllu --output ${vars.work}/training/de-trf/scores.json
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/de-trf/model-best
      - ${vars.work}/training/de-trf/scores.json

  - name: package-de-trf
    help: Build a wheel of what train-de-trf made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/de-trf ${vars.work}/corpus/de ${vars.work}/packages/de-trf
    deps:
      - ${vars.work}/training/de-trf/model-best
      - ${vars.work}/training/de-trf/scores.json
    outputs:
      - ${vars.work}/packages/de-trf

  - name: train-de-large
    help: Train and score adapters on a public encoder for German.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/large.cfg ${vars.work}/corpus/de ${vars.work}/training/de-large --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de-large/model-best ${vars.work}/corpus/de/test.conllu --output ${vars.work}/training/de-large/scores.json
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/de-large/model-best
      - ${vars.work}/training/de-large/scores.json

  - name: store-de-large
    help: Make what train-de-large made the bundled large size.
    script:
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-large/model-best ${vars.work}/corpus/de --command bundle-de-large
    deps:
      - ${vars.work}/training/de-large/model-best
    outputs:
      - spacy_depparse_plus/models/de/large

  - name: segment-de
    help: Train the German segmenter on laid-out raw text, and bundle it with the small components.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow assemble de biaffine_parser ${vars.work}/training/de-small
      - python -m spacy_depparse_plus workflow train-segmenter ${vars.work}/training/de-small ${vars.work}/corpus/de ${vars.work}/training/de-segmenter --text "${vars.text}" --steps ${vars.steps}
      - python -m spacy_depparse_plus workflow bundle-segmenter ${vars.work}/training/de-segmenter ${vars.work}/corpus/de
    outputs:
      - spacy_depparse_plus/models/de
    no_skip: true

  - name: distil-de
    help: Label raw text with the bundled large size, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow assemble de biaffine_parser ${vars.work}/training/de-teacher --size large
      - python -m spacy_depparse_plus workflow label ${vars.work}/training/de-teacher ${vars.work}/corpus/de --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow train configs/student.cfg ${vars.work}/corpus/de ${vars.work}/training/de-student --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de-student/model-best ${vars.work}/corpus/de/test.conllu --output ${vars.work}/training/de-student/scores.json
    deps:
      - configs/student.cfg
      - spacy_depparse_plus/models/de/large
    outputs:
      - ${vars.work}/training/de-student/model-best
      - ${vars.work}/training/de-student/scores.json

  - name: store-de
    help: Make what distil-de made the bundled model.
    script:
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-student/model-best ${vars.work}/corpus/de
    deps:
      - ${vars.work}/training/de-student/model-best
    outputs:
      - spacy_depparse_plus/models/de

  - name: extend-de
    help: Train the other bundled German components, from the bundled parser and silver trees.
    script:
      - python -m spacy_depparse_plus workflow label ${vars.work}/training/de-teacher ${vars.work}/corpus/de --text "${vars.text}" --skip ${vars.words} --words 1400000 --into fresh-silver --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow count-triples ${vars.work}/corpus/de
      - python -m spacy_depparse_plus workflow train configs/bundled/second-opinion.cfg ${vars.work}/corpus/de ${vars.work}/training/de-second --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow train configs/bundled/stackptr.cfg ${vars.work}/corpus/de ${vars.work}/training/de-stackptr-student --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-stackptr-student/model-last ${vars.work}/corpus/de --command extend-de
      - python -m spacy_depparse_plus workflow train configs/bundled/labeler.cfg ${vars.work}/corpus/de ${vars.work}/training/de-labeler-student --steps ${vars.steps} --gpu ${vars.gpu} --base ${vars.work}/training/de-second/model-last/biaffine_parser
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-labeler-student/model-last ${vars.work}/corpus/de --command extend-de
      - python -m spacy_depparse_plus workflow train configs/bundled/reranker.cfg ${vars.work}/corpus/de ${vars.work}/training/de-reranker-student --steps ${vars.steps} --gpu ${vars.gpu} --base ${vars.work}/training/de-second/model-last/biaffine_parser
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-reranker-student/model-last ${vars.work}/corpus/de --command extend-de
      - python -m spacy_depparse_plus workflow train configs/bundled/reattacher.cfg ${vars.work}/corpus/de ${vars.work}/training/de-reattacher-student --steps ${vars.steps} --gpu ${vars.gpu} --base ${vars.work}/training/de-second/model-last/biaffine_parser
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-reattacher-student/model-last ${vars.work}/corpus/de --command extend-de
      - python -m spacy_depparse_plus workflow train configs/bundled/fields.cfg ${vars.work}/corpus/de ${vars.work}/training/de-fields-student --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/de-fields-student/model-last ${vars.work}/corpus/de --command extend-de
    deps:
      - ${vars.work}/corpus/de/silver
      - spacy_depparse_plus/models/de/biaffine_parser
    outputs:
      - spacy_depparse_plus/models/de

  - name: package-de-full
    help: Build a wheel of all bundled German components, in their best order.
    script:
      - python -m spacy_depparse_plus workflow prepare de ${vars.work}/corpus/de --data "${env.data}"
      - python -m spacy_depparse_plus workflow assemble de biaffine_parser,tree_reranker,pp_reattacher,history_labeler,topo_field_tagger ${vars.work}/training/de-full/model-best
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de-full/model-best ${vars.work}/corpus/de/test.conllu --output ${vars.work}/training/de-full/scores.json
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/de-full ${vars.work}/corpus/de ${vars.work}/packages/de-full
    deps:
      - spacy_depparse_plus/models/de
    outputs:
      - ${vars.work}/packages/de-full

  - name: train-tr
    help: Train and score a parser for Turkish on gold trees.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/${vars.config}.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-${vars.config} --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-${vars.config}/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-${vars.config}/scores.json
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/tr-${vars.config}/model-best
      - ${vars.work}/training/tr-${vars.config}/scores.json

  - name: package-tr
    help: Build a wheel of what train-tr made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/tr-${vars.config} ${vars.work}/corpus/tr ${vars.work}/packages/tr-${vars.config}
    deps:
      - ${vars.work}/training/tr-${vars.config}/model-best
      - ${vars.work}/training/tr-${vars.config}/scores.json
    outputs:
      - ${vars.work}/packages/tr-${vars.config}

  - name: train-tr-trf
    help: Train and score a transformer pipeline for Turkish.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/transformer.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-trf --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder} --frozen ${vars.frozen}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-trf/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-trf/scores.json
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/tr-trf/model-best
      - ${vars.work}/training/tr-trf/scores.json

  - name: package-tr-trf
    help: Build a wheel of what train-tr-trf made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/tr-trf ${vars.work}/corpus/tr ${vars.work}/packages/tr-trf
    deps:
      - ${vars.work}/training/tr-trf/model-best
      - ${vars.work}/training/tr-trf/scores.json
    outputs:
      - ${vars.work}/packages/tr-trf

  - name: train-tr-large
    help: Train and score adapters on a public encoder for Turkish.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/large.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-large --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-large/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-large/scores.json
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/tr-large/model-best
      - ${vars.work}/training/tr-large/scores.json

  - name: store-tr-large
    help: Make what train-tr-large made the bundled large size.
    script:
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/tr-large/model-best ${vars.work}/corpus/tr --command bundle-tr-large
    deps:
      - ${vars.work}/training/tr-large/model-best
    outputs:
      - spacy_depparse_plus/models/tr/large

  - name: segment-tr
    help: Train the Turkish segmenter on laid-out raw text, and bundle it with the small components.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow assemble tr biaffine_parser ${vars.work}/training/tr-small
      - python -m spacy_depparse_plus workflow train-segmenter ${vars.work}/training/tr-small ${vars.work}/corpus/tr ${vars.work}/training/tr-segmenter --text "${vars.text}" --steps ${vars.steps}
      - python -m spacy_depparse_plus workflow bundle-segmenter ${vars.work}/training/tr-segmenter ${vars.work}/corpus/tr
    outputs:
      - spacy_depparse_plus/models/tr
    no_skip: true

  - name: distil-tr
    help: Label raw text with the bundled large size, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow assemble tr biaffine_parser ${vars.work}/training/tr-teacher --size large
      - python -m spacy_depparse_plus workflow label ${vars.work}/training/tr-teacher ${vars.work}/corpus/tr --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow train configs/student.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-student --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-student/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-student/scores.json
    deps:
      - configs/student.cfg
      - spacy_depparse_plus/models/tr/large
    outputs:
      - ${vars.work}/training/tr-student/model-best
      - ${vars.work}/training/tr-student/scores.json

  - name: refine-tr-trf
    help: Let what train-tr-trf made learn from the text that distil-tr has labelled.
    script:
      - python -m spacy_depparse_plus workflow train configs/refine.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-refined --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder} --base ${vars.work}/training/tr-trf/model-best/biaffine_parser
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-refined/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-refined/scores.json
    deps:
      - configs/refine.cfg
      - ${vars.work}/corpus/tr/silver
    outputs:
      - ${vars.work}/training/tr-refined/model-best
      - ${vars.work}/training/tr-refined/scores.json

  - name: store-tr
    help: Make what distil-tr made the bundled model.
    script:
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/tr-student/model-best ${vars.work}/corpus/tr
    deps:
      - ${vars.work}/training/tr-student/model-best
    outputs:
      - spacy_depparse_plus/models/tr

  - name: extend-tr
    help: Train the other bundled Turkish components, from the bundled parser and silver trees.
    script:
      - python -m spacy_depparse_plus workflow train configs/bundled/stackptr.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-stackptr-student --steps ${vars.steps} --gpu ${vars.gpu} --paths.silver ${vars.work}/corpus/tr/silver
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/tr-stackptr-student/model-last ${vars.work}/corpus/tr --command extend-tr
      - python -m spacy_depparse_plus workflow train configs/bundled/labeler.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-labeler-student --steps ${vars.steps} --gpu ${vars.gpu} --paths.silver ${vars.work}/corpus/tr/silver
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/tr-labeler-student/model-last ${vars.work}/corpus/tr --command extend-tr
      - python -m spacy_depparse_plus workflow train configs/bundled/reranker.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-reranker-student --steps ${vars.steps} --gpu ${vars.gpu} --paths.silver ${vars.work}/corpus/tr/silver
      - python -m spacy_depparse_plus workflow bundle ${vars.work}/training/tr-reranker-student/model-last ${vars.work}/corpus/tr --command extend-tr
    deps:
      - ${vars.work}/corpus/tr/silver
      - spacy_depparse_plus/models/tr/biaffine_parser
    outputs:
      - spacy_depparse_plus/models/tr

  - name: train-tr-stackptr
    help: Train and score a stack-pointer parser for Turkish on gold trees.
    script:
      - python -m spacy_depparse_plus workflow prepare tr ${vars.work}/corpus/tr --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/stackptr.cfg ${vars.work}/corpus/tr ${vars.work}/training/tr-stackptr --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr-stackptr/model-best ${vars.work}/corpus/tr/test.conllu --output ${vars.work}/training/tr-stackptr/scores.json
    deps:
      - configs/stackptr.cfg
    outputs:
      - ${vars.work}/training/tr-stackptr/model-best
      - ${vars.work}/training/tr-stackptr/scores.json

  - name: train-ud
    help: Train and score a parser for the chosen treebank on gold trees.
    script:
      - python -m spacy_depparse_plus workflow prepare ${vars.treebank} ${vars.work}/corpus/${vars.treebank} --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/${vars.config}.cfg ${vars.work}/corpus/${vars.treebank} ${vars.work}/training/${vars.treebank}-${vars.config} --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/${vars.treebank}-${vars.config}/model-best ${vars.work}/corpus/${vars.treebank}/test.conllu --output ${vars.work}/training/${vars.treebank}-${vars.config}/scores.json
    deps:
      - configs/${vars.config}.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-${vars.config}/model-best
      - ${vars.work}/training/${vars.treebank}-${vars.config}/scores.json

  - name: package-ud
    help: Build a wheel of what train-ud made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/${vars.treebank}-${vars.config} ${vars.work}/corpus/${vars.treebank} ${vars.work}/packages/${vars.treebank}-${vars.config}
    deps:
      - ${vars.work}/training/${vars.treebank}-${vars.config}/model-best
      - ${vars.work}/training/${vars.treebank}-${vars.config}/scores.json
    outputs:
      - ${vars.work}/packages/${vars.treebank}-${vars.config}

  - name: train-ud-trf
    help: Train and score a transformer pipeline for the chosen treebank.
    script:
      - python -m spacy_depparse_plus workflow prepare ${vars.treebank} ${vars.work}/corpus/${vars.treebank} --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/transformer.cfg ${vars.work}/corpus/${vars.treebank} ${vars.work}/training/${vars.treebank}-trf --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder} --frozen ${vars.frozen}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/${vars.treebank}-trf/model-best ${vars.work}/corpus/${vars.treebank}/test.conllu --output ${vars.work}/training/${vars.treebank}-trf/scores.json
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-trf/model-best
      - ${vars.work}/training/${vars.treebank}-trf/scores.json

  - name: package-ud-trf
    help: Build a wheel of what train-ud-trf made.
    script:
      - python -m spacy_depparse_plus workflow package ${vars.work}/training/${vars.treebank}-trf ${vars.work}/corpus/${vars.treebank} ${vars.work}/packages/${vars.treebank}-trf
    deps:
      - ${vars.work}/training/${vars.treebank}-trf/model-best
      - ${vars.work}/training/${vars.treebank}-trf/scores.json
    outputs:
      - ${vars.work}/packages/${vars.treebank}-trf

  - name: train-ud-large
    help: Train and score adapters on a public encoder for the chosen treebank.
    script:
      - python -m spacy_depparse_plus workflow prepare ${vars.treebank} ${vars.work}/corpus/${vars.treebank} --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/large.cfg ${vars.work}/corpus/${vars.treebank} ${vars.work}/training/${vars.treebank}-large --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/${vars.treebank}-large/model-best ${vars.work}/corpus/${vars.treebank}/test.conllu --output ${vars.work}/training/${vars.treebank}-large/scores.json
    deps:
      - configs/large.cfg
    outputs:
      - ${vars.work}/training/${vars.treebank}-large/model-best
      - ${vars.work}/training/${vars.treebank}-large/scores.json

  - name: distil-ud
    help: Label raw text with what train-ud-trf made, and train a fast parser on it.
    script:
      - python -m spacy_depparse_plus workflow label ${vars.work}/training/${vars.treebank}-trf/model-best ${vars.work}/corpus/${vars.treebank} --text "${vars.text}" --words ${vars.words} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow train configs/student.cfg ${vars.work}/corpus/${vars.treebank} ${vars.work}/training/${vars.treebank}-student --steps ${vars.steps} --gpu ${vars.gpu}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/${vars.treebank}-student/model-best ${vars.work}/corpus/${vars.treebank}/test.conllu --output ${vars.work}/training/${vars.treebank}-student/scores.json
    deps:
      - configs/student.cfg
      - ${vars.work}/training/${vars.treebank}-trf/model-best
    outputs:
      - ${vars.work}/training/${vars.treebank}-student/model-best
      - ${vars.work}/training/${vars.treebank}-student/scores.json

  - name: train-imst-trf
    help: Train and score a transformer pipeline on the non-commercial IMST benchmark.
    script:
      - python -m spacy_depparse_plus workflow prepare tr_imst ${vars.work}/corpus/tr_imst --data "${env.data}"
      - python -m spacy_depparse_plus workflow train configs/transformer.cfg ${vars.work}/corpus/tr_imst ${vars.work}/training/tr_imst-trf --steps ${vars.steps} --gpu ${vars.gpu} --encoder ${vars.encoder} --frozen ${vars.frozen}
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/tr_imst-trf/model-best ${vars.work}/corpus/tr_imst/test.conllu --output ${vars.work}/training/tr_imst-trf/scores.json
    deps:
      - configs/transformer.cfg
    outputs:
      - ${vars.work}/training/tr_imst-trf/model-best
      - ${vars.work}/training/tr_imst-trf/scores.json

  - name: finetune
    help: Adapt a bundled parser to your own trees, which may have gaps and new labels.
    script:
      - python -m spacy_depparse_plus workflow prepare-own "${vars.own}" ${vars.lang} ${vars.work}/corpus/own --sentences ${vars.sentences}
      - python -m spacy_depparse_plus workflow train configs/finetune.cfg ${vars.work}/corpus/own ${vars.work}/training/own --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/finetune.cfg
      - ${vars.own}
    outputs:
      - ${vars.work}/training/own/model-best

  - name: smoke
    help: Train and score for a few seconds on the samples in assets/, offline.
    script:
      - python -m spacy_depparse_plus workflow prepare de_sample ${vars.work}/corpus/de_sample --data assets
      - python -m spacy_depparse_plus workflow train configs/fast.cfg ${vars.work}/corpus/de_sample ${vars.work}/training/de_sample-fast --steps 30 --training.eval_frequency 30
      - python -m spacy_depparse_plus workflow score ${vars.work}/training/de_sample-fast/model-best ${vars.work}/corpus/de_sample/test.conllu --output ${vars.work}/training/de_sample-fast/scores.json
    deps:
      - assets/ud/de_sample
    outputs:
      - ${vars.work}/training/de_sample-fast/model-best
      - ${vars.work}/training/de_sample-fast/scores.json

  - name: experiments
    help: Rerun the theses' comparisons, and write their tables into docs/.
    script:
      - python -m spacy_depparse_plus workflow experiments ${vars.work} configs docs --only ${vars.only} --steps ${vars.steps} --gpu ${vars.gpu}
    deps:
      - configs/experiments
    outputs:
      - docs
    no_skip: true

  - name: compare
    help: Score and time the pipelines trained so far against spaCy and UDPipe 1, and plot them.
    script:
      - python -m spacy_depparse_plus workflow peers ${vars.work}/corpus/de ${vars.work}/training
      - python -m spacy_depparse_plus workflow compare ${vars.work}/corpus/de ${vars.work}/training ${vars.work}/compared-de.json
      - python -m spacy_depparse_plus workflow peers ${vars.work}/corpus/tr ${vars.work}/training
      - python -m spacy_depparse_plus workflow compare ${vars.work}/corpus/tr ${vars.work}/training ${vars.work}/compared-tr.json
      - python -m spacy_depparse_plus workflow plot ${vars.work}/compared-de.json ${vars.work}/compared-tr.json docs/accuracy-speed.png
    deps:
      - ${vars.work}/corpus/de
      - ${vars.work}/corpus/tr
    outputs:
      - docs/accuracy-speed.png
    no_skip: true
