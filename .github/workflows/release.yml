name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, so that the program runs with an older C library.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build the program
        run: |
          cargo build --release --locked
          target/release/gigalife verify --size 256 --engine cpu
          name=gigalife-$GITHUB_REF_NAME-${{ matrix.target }}
          mkdir dist "$name"
          cp target/release/gigalife${{ runner.os == 'Windows' && '.exe' || '' }} README.md LICENSE-* "$name"
          tar czf "dist/$name.tar.gz" "$name"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --release --out dist
      - name: Try the wheel
        run: |
          pip install dist/*.whl
          python -c "import gigalife; assert gigalife.Simulation(size=256, soup=0.5, engine='cpu').verify()"
      - if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: pip install maturin && maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft *
        env:
          GH_TOKEN: ${{ github.token }}
